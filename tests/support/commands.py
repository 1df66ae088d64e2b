"""The `rummy` command, run in the test's own process. `service.run_rummy` runs it in another."""

from click.testing import CliRunner

from rummy.cli.main import main


def invoke(*args, **options):
    return CliRunner().invoke(main, [str(arg) for arg in args], prog_name="rummy", catch_exceptions=False, **options)
