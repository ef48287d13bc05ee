"""The file tools, `ask_user` and `load_skill`, under the names that blueprints know."""

import difflib
import posixpath
from dataclasses import dataclass

from pydantic import AliasChoices, Field

from cliq.builtins.model_api import files
from cliq.builtins.model_api.calls import Call
from cliq.builtins.model_api.files import Workspace
from cliq.core.errors import CliqError
from cliq.core.formats.clio.folders import Folder
from cliq.core.formats.clio.skills import Skill
from cliq.core.wording import listing, quote
from cliq.runners.clio.steps import Clock
from cliq.sdk import AgentError, LlmContext

# A blueprint's prompt may spell the arguments as CLIO's own tools do.
_PATH = Field(validation_alias=AliasChoices("path", "filepath"), description="In the workspace.")
_CONTENT = Field(validation_alias=AliasChoices("content", "new_content"))


class ReadFile(files.Read):
    __doc__, name = files.Read.__doc__, "fs_read_file"

    path: str = _PATH


class ListDirectory(files.List):
    __doc__, name = files.List.__doc__, "fs_list_directory"


class SearchText(files.Search):
    __doc__, name = files.Search.__doc__, "fs_search_text"

    text: str = Field(min_length=1, validation_alias=AliasChoices("text", "query"))


class ApplyEdit(files.Write):
    __doc__, name = files.Write.__doc__, "fs_apply_edit_write"

    path: str = _PATH
    content: str = _CONTENT


class ProposeEdit(Call[Workspace]):
    """Show as a diff how new content would change a file of the workspace. It writes nothing."""

    name = "fs_propose_edit"

    path: str = _PATH
    content: str = _CONTENT

    def run(self, workspace: Workspace) -> str:
        old = workspace.read(self.path) if workspace.find(self.path).exists() else ""
        sides = old.splitlines(), self.content.splitlines()
        return "\n".join(difflib.unified_diff(*sides, self.path, self.path, lineterm=""))


FILE_TOOLS: tuple[type[Call[Workspace]], ...] = (
    *(ReadFile, ListDirectory, SearchText),
    *(ProposeEdit, ApplyEdit),
)


@dataclass(frozen=True)
class People:
    ctx: LlmContext
    clock: Clock


class AskUser(Call[People]):
    """Ask a person something that only they can tell you, and wait for the answer."""

    name = "ask_user"

    question: str = Field(min_length=1)

    def run(self, people: People) -> str:
        try:
            with people.clock.stopped():
                answer = people.ctx.request_human_input(self.question)
        except AgentError as error:
            raise CliqError(str(error)) from None
        comment = answer.get("comment") or "(no comment)"
        return comment if answer["action"] == "PASS" else f"They declined: {comment}"


@dataclass(frozen=True)
class SkillSet:
    """One expert's skills."""

    skills: list[Skill]
    folder: Folder
    on_disk: Workspace

    @property
    def index(self) -> str:
        lines = (f"- {skill.name}: {skill.description}" for skill in self.skills)
        return "\n".join(["# Skills", "Call `load_skill` when the task calls for one.", *lines])

    def files_of(self, skill: Skill) -> dict[str, str]:
        """The other files in its own folder, with their paths in the blueprint."""
        home = posixpath.dirname(skill.path) + "/"
        paths = self.folder.paths if home != "skills/" else ()
        return {p.removeprefix(home): p for p in paths if p.startswith(home) and p != skill.path}


class LoadSkill(Call[SkillSet]):
    """Read the full text of one of your skills, or of a file that comes with it."""

    name = "load_skill"

    skill: str = Field(validation_alias=AliasChoices("name", "skill_id", "skill"))
    file: str = Field(default="", description="One of the files that the skill lists.")

    def run(self, skill_set: SkillSet) -> str:
        skill = next((each for each in skill_set.skills if self.skill in each.names), None)
        if skill is None:
            names = listing(each.name for each in skill_set.skills)
            raise CliqError(f"You have no skill {quote(self.skill)}. Use {names}.")
        others = skill_set.files_of(skill)
        if self.file in others:
            return skill_set.on_disk.read(others[self.file])
        if self.file:
            raise CliqError(f"The skill has no file {quote(self.file)}.")
        home = skill_set.on_disk.root / posixpath.dirname(skill.path)
        note = f"\n\nIts files, in {home}: {', '.join(others)}" if others else ""
        return skill.body + note
