"""Other people's code: loading it, asking it, and its faults."""

WORKER = f"{__name__}.worker"  # the module that a bot's process runs


def prepare_workers() -> None:
    """Starts their fork server in the background, before this process has imported what it needs to ask them."""
    from ttt_fast.runtime.forkserver import CAN_FORK, server_of

    if CAN_FORK:
        server_of(WORKER).prepare()
