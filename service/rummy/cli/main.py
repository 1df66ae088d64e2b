"""The `rummy` command. Each subcommand is imported when it is used, so the offline ones never load Redis or Flask."""

from importlib import import_module
from typing import Any

import click

from rummy.settings import SetupError

# For each name, its module and its line in the help. The function is `command`, unless one is named after a colon.
COMMANDS = {
    "serve": ("serve", "Run everything: the API, the workers and a private Redis."),
    "api": ("serve:api_command", "Run the API alone, on RUMMY_REDIS_URL."),
    "keys": ("keys", "Create, list and revoke API keys."),
    "demo": ("demo", "Play a game on a running service and print its score sheet."),
    "verify": ("verify", "Check a game's evidence, offline."),
    "replay": ("replay", "Tell a game in words, or show the table at one event, offline."),
    "audit": ("audit", "Verify every stored game."),
    "export": ("export", "Back up every game."),
    "import": ("import_", "Restore a backup."),
    "archive": ("archive", "Move games that ended long ago out of Redis, or bring them back."),
    "purge": ("purge", "Delete for good an app's games that ended before a date."),
    "rebuild": ("rebuild", "Recreate all that is derived from the logs."),
    "reseal": ("reseal", "Sign everything under the current secret, so that a retired one can be dropped."),
}


class LazyCommands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        module, _, function = COMMANDS[cmd_name][0].partition(":")
        command: click.Command = getattr(import_module(f"rummy.cli.{module}"), function or "command")
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl([(name, summary) for name, (_, summary) in COMMANDS.items()])

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except SetupError as error:
            raise click.ClickException(str(error)) from None


@click.group(cls=LazyCommands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(package_name="rummy-referee")
def main() -> None:
    """Run rummy games over HTTP, and prove afterwards what happened."""
