"""Parse, dispatch, and turn bad input into one line and exit status 2."""

import errno
import os
import signal
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from encoders.cli.arguments import parser, with_flag
from encoders.messages import InputError


def main(arguments: Sequence[str] | None = None) -> int:
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    signal.signal(signal.SIGTERM, _exit_tidily)
    try:
        options = vars(parser().parse_args(arguments))
        command = options.pop("command", None)
        if command is None:
            _start_dashboard(options)
        elif command in ("predict", "evaluate"):
            from encoders.cli import predict  # pandas and SciPy load only when there is work

            (predict.predict if command == "predict" else predict.evaluate)(options)
        elif command == "export":
            from encoders.cli.export import export

            export(options)
        else:
            from encoders.cli import commands

            commands.run(command, options)
        sys.stdout.flush()
    except InputError as error:
        print(f"encoder-lab: {' '.join(with_flag(str(error), error.option).split())}", file=sys.stderr)
        return 2
    except BrokenPipeError:  # the reader, such as `head`, has all that it wants
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT):
            raise
        # Files go through `write_whole`, so it is standard output that is full.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        print(f"encoder-lab: Cannot write the output: {error.strerror}.", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    return 0


def _exit_tidily(number: int, frame: object) -> None:
    """As an exception, so that an unfinished output is removed on the way out."""
    sys.exit(128 + number)


def _start_dashboard(options: dict[str, Any]) -> None:
    package = Path(__file__).parents[1]
    installed = package / "dashboard" / "app.py"  # where a wheel carries it
    arguments = ["run", str(installed if installed.exists() else package.parent / "app.py")]
    if not 0 < options.get("port", 1) < 65_536 or options.get("max_upload", 1) < 1:
        raise InputError("The port must be from 1 to 65535, and the upload limit at least 1.")
    for name, flag in (("port", "--server.port"), ("max_upload", "--server.maxUploadSize")):
        if name in options:
            arguments += [flag, str(options[name])]
    if "cluster" in options:
        os.environ["ENCODER_LAB_CLUSTER"] = options["cluster"]
    if "language_models" in options:
        os.environ["ENCODER_LAB_LANGUAGE_MODELS"] = ",".join(options["language_models"])
    from streamlit.web.cli import main as streamlit

    streamlit(arguments, prog_name="streamlit")


if __name__ == "__main__":
    sys.exit(main())
