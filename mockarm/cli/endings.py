"""How a command ends when it cannot finish: never with status 1, which `repro` and `chaos` give as a result."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import NoReturn

import click

from mockarm.problem import Problem, did_you_mean

FAILED, INTERRUPTED, PIPE_CLOSED = 2, 130, 141


def run(group: click.Group, arguments: list[str]) -> None:
    """In place of click's `main`, which exits with 1 on Ctrl-C and on a closed pipe."""
    if "_MOCKARM_COMPLETE" in os.environ:  # a shell asks for completions
        group.main(arguments, "mockarm")
    with _ending_plainly(), group.make_context("mockarm", arguments) as context:
        group.invoke(context)


@contextmanager
def _ending_plainly() -> Iterator[None]:
    try:
        yield
    except click.exceptions.Exit as ending:
        sys.exit(ending.exit_code)
    except click.exceptions.NoArgsIsHelpError as bare:
        _end(FAILED, bare.format_message())
    except click.UsageError as error:
        _end(FAILED, f"mockarm: {_misuse(error)}")
    except Problem as problem:
        _end(FAILED, f"mockarm: {problem}")
    except KeyboardInterrupt:
        _end(INTERRUPTED, "")
    except BrokenPipeError:
        _end(PIPE_CLOSED, None)
    except OSError as error:
        _end(FAILED, f"mockarm: {_refusal(error)}.")
    except Exception:
        import traceback

        _end(FAILED, f"{traceback.format_exc()}mockarm: this is a bug in mockarm. Please report it.")


def _misuse(error: click.UsageError) -> str:
    message, context = error.format_message(), error.ctx
    if not context:
        return message
    if isinstance(context.command, click.Group) and message.startswith("No such command") and "?" not in message:
        message += did_you_mean(message.split("'")[1], context.command.list_commands(context))
    return f"{message}\nSee `{context.command_path} --help`."


def _refusal(error: OSError) -> str:
    try:
        os.getcwd()
    except FileNotFoundError:
        return "the current folder has been removed. Change to another"
    return f"{error.filename}: {error.strerror}" if error.filename else error.strerror or str(error)


def _end(status: int, message: str | None) -> NoReturn:
    if message is not None:
        with suppress(OSError):
            click.echo(message, err=True)
    for stream in filter(None, (sys.stdout, sys.stderr)):
        try:
            stream.flush()
        except OSError:  # Python would try again as it exits, complain, and change the status to 120
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
    sys.exit(status)
