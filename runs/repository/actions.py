"""Making an org match a folder, by the actions that the API and the pages use."""

from django.db import transaction

from catalog.refusals import within_limits
from cliq.core import documents
from cliq.core.documents import Node
from cliq.core.org_file import ABOUT_THE_FOLDER, ORG_FILE, read_org_file
from cliq.core.wording import quote
from hub.access.actors import Access
from hub.access.locking import lock_org
from hub.access.permissions import Permission
from runs.repository import library, prices, realms, settings, triggers
from runs.repository.bodies import Folder
from runs.repository.breaks import Baseline
from runs.repository.contents import Contents
from runs.repository.plan import Plan
from runs.repository.versions import Versions


def apply_folder(access: Access, folder: Folder) -> Plan:
    """A dry run does it all too, and rolls back, so its plan is exactly what would happen.

    Whatever leaves the database, such as a webhook or a mail, waits for the commit.
    """
    access.require(Permission.PUBLISH_TEAMS)
    plan = Plan(access, folder.prune)
    root = _read(plan, folder)
    if not plan.is_valid:
        return plan
    is_for_admins = folder.prune or any(n.key not in ABOUT_THE_FOLDER for n in root.members())
    permission = Permission.MANAGE_ORG if is_for_admins else Permission.PUBLISH_TEAMS
    access.require(permission)
    versions = Versions(plan, Contents(plan, folder, root["overrides"]))
    baseline = Baseline(access)
    with transaction.atomic():
        lock_org(access, permission)
        _change(plan, root, versions)
        if plan.changes:
            baseline.compare(plan, versions)
        for broken in plan.breaks if folder.fail_on_break else ():
            plan.refuse(None, "would_break", f"This would break the {broken.kind} `{broken.name}`.")
        plan.is_applied = plan.is_valid and not folder.dry_run
        transaction.set_rollback(not plan.is_applied)
    return plan


def _read(plan: Plan, folder: Folder) -> Node:
    if folder.org_file is None:
        if folder.prune:  # or the wrong folder would empty the org
            hint = "Add one with `version: 1`, or start from `cliq export`."
            plan.refuse(None, "no_org_file", f"To prune, the folder needs a {ORG_FILE}.", hint)
        return documents.from_value({}).root
    with within_limits("org_file"):
        document = read_org_file(folder.org_file)
    plan.problems += document.problems
    org, slug = document.root["org"], plan.access.org.slug
    if plan.is_valid and org.value not in (None, slug):
        plan.refuse(
            org, "wrong_org", f"The folder is for {quote(org.value)}, and this is `{slug}`."
        )
    return document.root


def _change(plan: Plan, root: Node, versions: Versions) -> None:
    """Realms come before versions, so that a restricted one records its approval of them."""
    realms.apply(plan, root["realms"])
    if plan.prune:
        triggers.prune(plan, root["triggers"])
        prices.prune(plan, root["prices"])
    prices.apply(plan, root["prices"])
    versions.apply()
    if plan.prune:
        library.prune(plan, root["library"])
    library.apply(plan, root["library"])
    settings.apply(plan, root)
    if plan.prune:
        settings.prune(plan, root)
    triggers.apply(plan, root["triggers"])
    if plan.prune:
        of_triggers = [node["realm"].value for node in root["triggers"].children()]
        realms.prune(plan, [*(root["realms"].value or ()), *filter(None, of_triggers)])
