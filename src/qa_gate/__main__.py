"""The entry point. It imports nothing until Ctrl-C can be caught."""

import sys


def run() -> None:
    import gc
    import signal

    gc.disable()
    sys.unraisablehook = _repeat_lost_ctrl_c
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


def _repeat_lost_ctrl_c(lost: "sys.UnraisableHookArgs") -> None:
    """Python prints and drops what a finalizer raises, so Ctrl-C is sent again once it is over."""
    if lost.exc_type is not KeyboardInterrupt:
        sys.__unraisablehook__(lost)
        return
    import _thread
    import threading

    threading.Timer(0.05, _thread.interrupt_main).start()


if __name__ == "__main__":
    # `python -m` puts the current folder first, and the repository's code must never run.
    if not sys.flags.safe_path:
        del sys.path[0]
    run()
