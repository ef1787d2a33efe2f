"""`smt cluster`"""

from typing import Any

import click

from smt.cli import options
from smt.cli.classify import kind_option, table_options


@click.command()
@click.argument("file")
@click.option("-k", "k", type=int, required=True, metavar="N", help="How many clusters.")
@click.option("--label", metavar="COLUMN", help="Keep this column out, and report NMI with it.")
@options.seed
@click.option("--features", default="words", metavar="TERMS", help="Such as words:1-2 or chars:3.")
@kind_option
@options.as_json
@table_options
def cluster(file: Any, k: int, as_json: bool, **settings: Any) -> None:
    """Sort the rows of a table, or the texts of a folder, into clusters.

    Prints each row's cluster, from 1. Each cluster's telling words go to standard error.

    \b
    Example:
      smt cluster news.tsv -k 20 > clusters.txt
    """
    from smt.base.progress import log
    from smt.classify import clustering

    found = clustering.cluster(file, k, **settings)
    clusters = found.clusters.tolist()
    if as_json:
        result = {"clusters": clusters, "telling": found.telling, "columns": found.kinds}
        options.print_lines([options.json_line(result | {"nmi": found.nmi})])
        return
    options.print_lines(map(str, clusters))
    log.info("Columns: %s", ", ".join(f"{name} ({kind})" for name, kind in found.kinds.items()))
    for number, words in enumerate(found.telling, 1):
        log.info("Cluster %d (%d rows): %s", number, clusters.count(number), ", ".join(words))
    if found.nmi is not None:
        log.info("NMI: %.4f", found.nmi)
