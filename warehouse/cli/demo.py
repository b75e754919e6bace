"""`warehouse demo`."""

import logging
import shlex

import click

from warehouse import Warehouse
from warehouse.cli.enzyme_table import format_enzymes
from warehouse.cli.options import jobs_option
from warehouse.cli.output import Output

logger = logging.getLogger(__name__)

# The structures whose rows of `enzyme_predictions` are shown, by what they show.
ENZYMES = {
    "a curated protein": "pdb_00004zhl",
    "one with only distant relatives, named as far as is sure": "1npm_A",
    "a mutant": "1mza_A",
    "a natural relative that has lost its site": "1fy1_A",
    "a site with unseen atoms": "1ceq_A",
    "a site that no template has, and its metal": "pdb_00007ddo",
    "a sequence alone": "P49814",
}
_ENZYME_ROWS = """
    from enzyme_predictions where structure_id in $1 order by list_position($1, structure_id), rank
"""
RESULTS = {
    "Active sites: the best match in some of the structures": """
        select structure_id, template_id, family, residues, rmsd, probability
        from site_predictions
        where rank = 1 and is_confident
        qualify row_number() over (partition by template_id order by probability desc, rmsd) = 2
        order by probability desc
    """,
    "Active sites: true sites against chance matches, on structures held out of training": """
        select split_kind, method, roc, sensitivity, template_count
        from site_summary
        where analysis = 'single'
    """,
    "Quaternary structure: homodimer or other homo-oligomer, by cross-validation": """
        select split_kind, model, feature_set, accuracy, mcc
        from quaternary_summary
        where task = 'dimer' and dataset = 'sample' and split_kind != 'jackknife'
            and model in ('svm', 'recommended')
        order by split_kind, mcc desc
    """,
}
SUGGESTIONS = (
    "select structure_id, enzyme_name, ec, site_state, changes from enzyme_predictions",
    "select structure_id, family, residues, probability from confident_sites",
    "select template_id, candidates, positives, recall from template_summary",
    "select residue_name, atom_name, weight from atom_weights where template_id = 'trypsin_triad'",
    "select structure_id, chain, state, basis, confidence, caveat from chain_states",
)


@click.command()
@jobs_option
@click.pass_context
def demo(ctx: click.Context) -> None:
    """Build every analysis from a small real sample, offline, and show the results."""
    warehouse: Warehouse = ctx.obj
    logger.info("The first run compiles the search, which takes about a minute.")
    for step, outcome in warehouse.demo().rows():
        logger.info("%s: %s", step, outcome)
    click.secho("\nEnzymes: which one, and is its site intact?\n", bold=True)
    click.echo("".join(f"  {name}: {what}\n" for what, name in ENZYMES.items()))
    click.echo(format_enzymes(warehouse.sql(_ENZYME_ROWS, [list(ENZYMES.values())]).to_dicts()))
    with warehouse.session() as session:
        for title, query in RESULTS.items():
            click.secho(f"\n{title}\n", bold=True)
            Output().write(session.execute(query))
    click.echo("\nGrouped splits keep homologues on one side. Random ones, the papers', do not.")
    click.secho("\nTry next\n", bold=True)
    store = ctx.find_root().params["store"]
    command = shlex.join(["warehouse", *(["--store", str(store)] if store else [])])
    for query in SUGGESTIONS:
        click.echo(f'  {command} sql "{query}"')
    click.echo(f"  {command} scan 1mza_A")
    click.echo(f"  {command} predict 4zhl 1mza_A")
    click.echo(f"  {command} tables")
