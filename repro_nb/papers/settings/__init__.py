"""The settings that a paper states, each with its quote and what it applies to."""

import re

from repro_nb.core.paper import Claim, Setting, Statistic
from repro_nb.core.protocol import PER_TABLE
from repro_nb.papers.claims.kinds import is_settings_table
from repro_nb.papers.document import Document
from repro_nb.papers.references import read_references
from repro_nb.papers.settings.candidates import Candidate, choose
from repro_nb.papers.settings.names import Names
from repro_nb.papers.settings.passages import read_passages
from repro_nb.papers.settings.placement import anchor_floats, assign, confine_later_experiments
from repro_nb.papers.settings.prose import read_prose
from repro_nb.papers.settings.protocols import read_protocols
from repro_nb.papers.settings.scopes import Scopes
from repro_nb.papers.settings.sections import Role, section_roles
from repro_nb.papers.settings.stages import tell_stages_apart
from repro_nb.papers.settings.tables import lists_settings, read_by_name, read_crossed, read_table

__all__ = ["read_settings"]


def read_settings(
    document: Document, claims: list[Claim], statistics: list[Statistic]
) -> tuple[list[Setting], list[str]]:
    """The settings, and notes on statements that disagree. The tables' labels name the scopes."""
    names, roles = Names(claims, statistics), section_roles(document, claims)
    anchor_floats(document)
    read_references(document)  # a setting may be given by citing the work that is known for it
    main_table = next((claim.table for claim in claims if claim.own), "")
    passages = read_passages(document, names, roles, main_table)
    read_protocols(passages, document, names)
    candidates = read_prose(passages, names)
    tell_stages_apart(candidates, names)
    with_results = {claim.table for claim in claims}
    for table in document.tables:
        candidates += read_crossed(table, names)
        if is_settings_table(table) or (table.label not in with_results and lists_settings(table)):
            candidates += read_table(table, Scopes(names, []), roles.get(table.section, Role.BODY))
        elif table.label not in with_results:
            candidates += read_by_name(table, Scopes(names, []))
    _count_full_batches_as_epochs(document, candidates)
    confine_later_experiments(candidates, document, claims, roles)
    settings, notes = choose([each for each in candidates if each.setting.name not in PER_TABLE])
    protocol = [each for each in candidates if each.setting.name in PER_TABLE]
    settings += assign(protocol, document, claims)
    told_in = {(c.setting.name, c.setting.quote): c.told_in for c in candidates if c.told_in}
    for setting in settings:
        setting.quote = told_in.get((setting.name, setting.quote), setting.quote)
    return settings, notes


def _count_full_batches_as_epochs(document: Document, candidates: list[Candidate]) -> None:
    if any(candidate.setting.name == "batch_size" for candidate in candidates):
        return
    if any(re.search(r"\bfull[- ]?batch", block.text) for block in document.blocks):
        for candidate in candidates:
            if candidate.setting.name == "steps":
                candidate.setting.name = "epochs"
