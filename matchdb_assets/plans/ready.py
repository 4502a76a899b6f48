"""The plan of `matchdb dedupe`. `--show-plan` prints this function, so it stands on its own."""

from matchdb_assets import plans


def organizations_in(rows: plans.Source, data: str | None) -> plans.Resolver:
    """Join the rows that are one organization. `data` is a workspace with a release, or None."""
    fields = {name: rows.f(name) for name in ("name", "dba", "street", "city", "state", "zip")}
    models = [
        rows.dedupe(plans.OrganizationDeduper, fields),
        rows.link_eins(plans.StatedEinLinker, {"field": rows.f("ein")}),
    ]
    if data:
        more = {"unit": rows.f("unit"), "ein": rows.f("ein"), "data": data}
        models.append(rows.link_eins(plans.EinLinker, fields | more))
    return plans.Resolver(*models, resolver_class=plans.OneEinPerEntity)
