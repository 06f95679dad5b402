"""The `beliefnet` command."""

import gc


def run() -> None:
    gc.disable()  # importing makes many objects and no garbage
    from beliefnet.cli import main

    gc.freeze()
    gc.enable()
    try:
        main()
    finally:
        gc.freeze()  # or exiting would sweep them all once more


if __name__ == "__main__":
    run()
