"""The entry point. It imports nothing until Ctrl-C can be caught."""

import sys


def run() -> None:
    import gc
    import signal

    gc.disable()
    try:
        from qa_gate.cli import main
        from qa_gate.workers import rare_collection

        with rare_collection():
            gc.enable()
            main()
    except KeyboardInterrupt:
        sys.exit(130)
    finally:
        # What is left is removing the scratch repository, which should finish.
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        # Otherwise Python would search all objects for cycles on its way out.
        gc.freeze()


if __name__ == "__main__":
    # `python -m` puts the current folder first, and the repository's code must never run.
    if not sys.flags.safe_path:
        del sys.path[0]
    run()
