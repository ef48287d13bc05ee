"""Starts a throwaway Hub and daemon, and runs the examples on stand-ins."""

import argparse
import contextlib
import signal
import tempfile
from pathlib import Path

from tools.demo import story
from tools.demo.machine import Machine
from tools.demo.site import USER, set_up
from tools.local_hub import LocalHub


def main() -> None:
    parser = argparse.ArgumentParser(prog="make demo", description=__doc__)
    parser.add_argument("--port", type=int, default=0, help="by default, any that is free")
    port = parser.parse_args().port
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    print("Starting a Hub and a daemon.", flush=True)
    with (
        contextlib.suppress(KeyboardInterrupt),
        tempfile.TemporaryDirectory(prefix="cliq-demo-") as folder,
        LocalHub(Path(folder, "hub"), port=port) as hub,
        set_up(hub, Machine(Path(folder, "machine"))) as site,
    ):
        link = hub.manage("sign_in_link", USER).stdout.strip()
        print(f"\nOpen this link to sign in to the demo:\n{link}\n")
        print(f"For the CLI:\nexport CLIQ_API_URL={hub.url} CLIQ_TOKEN={site.owner.token}\n")
        print(
            "The runs are real. The model, the help desk and the git host are stand-ins.",
            flush=True,
        )
        for left_out in story.play(site):
            print(left_out, flush=True)
        print("\nThese runs wait for you:")
        for run in site.owner.data("runs/get", state="awaiting_input")["items"]:
            print(f"  {run['run_name']} ({run['team_label']})")
        print("\nCtrl-C stops the Hub and the daemon, and deletes their data.", flush=True)
        signal.pause()


if __name__ == "__main__":
    main()
