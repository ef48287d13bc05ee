"""A whole blueprint, read and checked."""

import posixpath
from collections.abc import Iterator
from functools import cached_property, partial
from pathlib import PurePosixPath

from cliq.core.documents import Document
from cliq.core.formats.base import FOREIGN_TYPE, read_version
from cliq.core.formats.clio import header, skills, tools, tree
from cliq.core.formats.clio.experts import Expert, read_expert
from cliq.core.formats.clio.folders import ROOT_FILE, Folder
from cliq.core.formats.clio.hierarchy import Hierarchy
from cliq.core.formats.clio.markdown import Page, mapping_of, names_in, text_of
from cliq.core.limits import MAX_PROBLEMS, MEGABYTE, require_size
from cliq.core.spec import NAME, NAME_RULE, AgentSpec, Part
from cliq.core.wording import quote, suggest

_MOST_FRONTMATTER = 2 * MEGABYTE
_NO_EXPERTS_IN = {"prompts", "commands", "skills", "tools", "profiles"}
_ROOT_KEYS = ("root_expert", "root", "default_expert", "default_root_expert")


class Blueprint:
    """Raises `TooLargeError`. In problems, the files' paths start with `shown_as`."""

    def __init__(self, folder: Folder, shown_as: str = "") -> None:
        self.folder, self._shown_as = folder, shown_as
        self._weight = 0
        self.page = self._read(ROOT_FILE)
        meta = self.page.meta
        self.id = self._read_id()
        self.title = text_of(meta.lenient, "title") or self.id
        self.description = text_of(meta.lenient, "description")
        self.version = read_version(meta["version"]) if meta["version"].value != "" else ""
        self.root_expert = text_of(meta, *_ROOT_KEYS)
        self.requirement = header.read_requirement(meta)
        header.check_workflow_state(meta["workflow_state"])
        self.own_errors = self.page.errors  # in CLIO, these alone switch every expert off

        defaults = mapping_of(meta["defaults"])
        self.servers = tools.read_servers(mapping_of(meta["mcp_servers"]))
        self.variables = tools.settings_of(self.servers)
        self.experts = [read_expert(self._read(path), defaults) for path in self._expert_paths()]
        self.skills = [
            skills.read_skill(self._read(path))
            for path in folder.paths
            if skills.SKILL_FILE.fullmatch(path)
        ]
        self.descriptors = [
            tools.read_descriptor(self._read(path), folder)
            for path in folder.paths
            if path.startswith("tools/") and path.endswith(".md")
        ]
        self.tree = sorted(tree.grow(self.experts), key=lambda top: top.id != self.root_expert)
        if self.page.document.readable:
            self._check_references()
            self._check_root()
            self._check_expert_list()

    @property
    def documents(self) -> list[Document]:
        pages = [self.page, *(e.page for e in self.experts), *(d.page for d in self.descriptors)]
        return [*(page.document for page in pages), *(skill.document for skill in self.skills)]

    @cached_property
    def hierarchy(self) -> Hierarchy:
        """Only for a blueprint that has a root."""
        return Hierarchy(self._roots[0], self.experts, self.servers)

    @property
    def _roots(self) -> list[Expert]:
        if self.root_expert:
            return [expert for expert in self.experts if expert.id == self.root_expert]
        return [expert for expert in self.experts if not expert.parent]

    def spec(self, product: str) -> AgentSpec:
        spec = AgentSpec(
            name=self.id,
            version=self.version,
            description=self.description or (self.title if self.title != self.id else ""),
            agent_type=FOREIGN_TYPE,
            entry=self.root_expert,
            settings=self.variables,
            parts=tuple(self._parts()),
            product=product,
            checksum=self.folder.portable_checksum,
        )
        return self.hierarchy.runnable(spec) if self._roots else spec

    def _parts(self) -> Iterator[Part]:
        for expert in self.experts:
            yield Part("expert", expert.id, expert.facts)
        for skill in self.skills:
            yield Part("skill", skill.name, {"description": skill.description, "text": skill.body})
        for server in self.servers:
            yield Part("MCP server", server.name, {"declaration": server.declaration})
        if self.requirement:
            yield Part("requirement", "clio_agent", {"versions": self.requirement})

    def _read(self, path: str) -> Page:
        """The files share the limits, so that a thousand cost little more than one can."""
        page = Page.read(path, self.folder.files.get(path), posixpath.join(self._shown_as, path))
        page.document.most_problems = max(MAX_PROBLEMS // len(self.folder.paths), 10)
        self._weight += page.weight
        require_size(self._weight, _MOST_FRONTMATTER, "The frontmatter of all files together")
        return page

    def _read_id(self) -> str:
        node = self.page.meta.first_of("id", "name")
        if self.page.document.readable:
            node.require("Start the file with `---`, a line `id: my-agent` and another `---`.")
        return node.matching(NAME, NAME_RULE) or ""

    def _expert_paths(self) -> list[str]:
        places = {"experts" if self.folder.holds("experts") else "."}
        for name, place in names_in(self.page.meta["includes"].lenient):
            places.add(path := posixpath.normpath(name))
            if not self.folder.holds(path):
                message = f"The blueprint holds no {quote(name)}, so CLIO skips it."
                place.warn("unknown_reference", message, "Add it, or remove this entry.")
        return [
            str(path)
            for path in map(PurePosixPath, self.folder.paths)
            if path.suffix == ".md"
            and path.name != ROOT_FILE
            and _NO_EXPERTS_IN.isdisjoint(path.parts[:-1])
            and not places.isdisjoint(map(str, (path, *path.parents)))
        ]

    def _check_references(self) -> None:
        meta = self.page.meta
        known = dict.fromkeys([*tools.BUILT_IN_TOOLS, *dict(names_in(meta["host_tools"]))])
        servers = {server.name.strip() for server in self.servers}
        described = {tool: each.id for each in self.descriptors for tool in each.tools}
        skill_names = dict.fromkeys(name for skill in self.skills for name in skill.names)
        catalogs = dict.fromkeys(header.read_catalogs(meta["a2ui_catalogs"], self.folder))
        for expert in self.experts:
            tools.check_tools(expert, known, servers, described)
            skills.check_skills(expert, skill_names)
            header.check_chosen_catalogs(expert.page.meta["a2ui_catalogs"], catalogs)

    def _check_root(self) -> None:
        node, names = self.page.meta.first_of(*_ROOT_KEYS), [each.id for each in self.experts]
        if not all(expert.page.document.readable for expert in self.experts):
            return
        if not names:
            node.report("no_root", "The blueprint has no experts.", "Add `experts/main.md`.")
        elif self.root_expert and self.root_expert not in names:
            message = f"There is no expert {quote(self.root_expert)}."
            node.report("no_root", message, partial(suggest, self.root_expert, names))
        elif not self.root_expert:
            self._check_sole_root(self._roots)

    def _check_sole_root(self, roots: list[Expert]) -> None:
        if len(roots) != 1:
            message = f"{len(roots)} experts have no parent, so it is not clear which is the root."
            page = roots[0].page if roots else self.page
            page.meta["id"].report("no_root", message, "Name it in AGENT.md's `root_expert`.")

    def _check_expert_list(self) -> None:
        node = self.page.meta["experts"].lenient
        listed = {posixpath.normpath(name): place for name, place in names_in(node)}
        found = dict.fromkeys(expert.page.path for expert in self.experts)
        hint = "CLIO finds experts by their files, and never reads this list."
        for path in (path for path in listed if path not in found):
            listed[path].warn("list_mismatch", f"There is no expert in {quote(path)}.", hint)
        for path in (path for path in found if node.present and path not in listed):
            node.warn("list_mismatch", f"{quote(path)} holds an expert too.", hint)
