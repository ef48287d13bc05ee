from queue import Empty

import pytest

from hub.celery import app


def test_a_worker_never_reads_a_half_written_message(tmp_path):
    folders = dict.fromkeys(("data_folder_in", "data_folder_out", "control_folder"), str(tmp_path))
    writer, worker = (app.connection(transport_options=folders).channel() for _ in range(2))

    class Message:
        def __json__(self):
            """Called while the message is being written."""
            with pytest.raises(Empty):
                worker._get("celery")
            return {"task": "sweep"}

    writer._put("celery", Message())

    assert worker._get("celery") == {"task": "sweep"}
