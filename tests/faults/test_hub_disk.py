import pytest

from tools.faults import hub_disk
from tools.faults.site import Site


@pytest.mark.slow
def test_a_full_disk_is_named_and_nothing_is_lost(tmp_path):
    site = Site(tmp_path)

    hub_disk.fill(site)

    if not site.tally.counts["replies 2xx"]:
        pytest.skip(str(site.tally))
    assert not site.tally.faults
