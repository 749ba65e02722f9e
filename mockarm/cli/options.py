"""Options that several commands share."""

import click

profile_option = click.option(
    "-p",
    "--profile",
    "profiles",
    multiple=True,
    metavar="PROFILE",
    help="Turn on a fault profile: a bundled name or a file, as in slow-operations:duration=200ms. Repeatable.",
)
seed_option = click.option("--seed", type=int, default=0, metavar="N", help="Make chance fall another, repeatable way.")
store_unknown_option = click.option(
    "--store-unknown", is_flag=True, help="Keep resources of types that are not emulated as plain documents."
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print an array of objects.")
