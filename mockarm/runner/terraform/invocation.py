"""How to run one Terraform command so that it sees only emulated state, or why that cannot be done."""

import json
import os
import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from mockarm.problem import Problem
from mockarm.runner.proxying import MODULE_HOSTS, exempting
from mockarm.runner.terraform import arguments, backend
from mockarm.runner.terraform.configuration import Configuration
from mockarm.runner.terraform.isolation import Isolation, users_own
from mockarm.runner.terraform.sleeps import shortcut_variables
from mockarm.runner.terraform.stage import STATE, Stage

_STATELESS = ("fmt", "login", "logout", "metadata", "version")
_EVALUATING = ("plan", "apply", "destroy", "refresh", "import", "console")
_DOWNLOADING = (["init"], ["get"], ["providers", "lock"], ["providers", "mirror"])
# `init` neither installs nor locks a provider that is said to be running already, and never calls it.
_RUNNING_PROVIDER = {"hashicorp/azurerm": {"Protocol": "grpc", "Addr": {"Network": "unix", "String": os.devnull}}}


class Invocation:
    """Sets the configuration's folder up. Then run `argv` with `env` in `cwd`."""

    def __init__(self, terraform: str, words: Sequence[str], cwd: Path, inherited: Mapping[str, str]) -> None:
        isolation = Isolation.read(inherited)
        if isolation is None:
            raise Problem(f"this {Path(terraform).name} needs the variables that mockarm set. Pass them on to it.")
        self._terraform = terraform
        self._own = users_own(inherited)
        line = arguments.parse(words, inherited)
        self._options, self._command, self._rest = line
        self.cwd = cwd
        self.env = {name: value for name, value in inherited.items() if not name.startswith("TF_CLI_ARGS")}
        self.env |= {"TF_WORKSPACE": isolation.name, "TF_DATA_DIR": isolation.data_folder}
        if line.command and line.command[0] not in _STATELESS and (cwd / line.chdir).is_dir():
            self._stage = Stage(isolation, cwd / line.chdir, self._own.get("TF_DATA_DIR"))
            try:
                self._isolate(line.command[0])
            except OSError as error:
                raise Problem(
                    f"cannot keep Terraform's emulated state apart: {error}. Make {self._stage.folder} writable."
                ) from None

    @property
    def argv(self) -> list[str]:
        return [self._terraform, *self._options, *self._command, *self._rest]

    @property
    def runs_providers(self) -> bool:
        """Whether a provider will talk to Azure. The console is left out, as it needs the terminal to itself."""
        return self._command != ["console"] and any(word in (*_EVALUATING, "test") for word in self._command[:1])

    def _isolate(self, verb: str) -> None:
        stage = self._stage
        workspace = self._own.get("TF_WORKSPACE") or stage.selected_workspace()
        if not _is_workspace_name(workspace):
            raise Problem(f"'{workspace}' cannot name a workspace. Correct TF_WORKSPACE, or unset it.")
        stage.prepare()
        state = stage.workspace_folder(workspace) / STATE
        self._rest = arguments.rewrite(self._rest, arguments.STATE_FLAGS, stage.emulated_file)
        if verb in ("workspace", "env"):
            self._manage_workspaces(workspace)
            return

        configuration = Configuration(stage.folder, stage.data)
        if verb in _EVALUATING and (file := configuration.remote_state_file):
            raise Problem(
                f"{os.path.relpath(file)} has a terraform_remote_state, which would read real state into this run.\n"
                "Pass those values in as variables, so that an emulated run can be given its own."
            )
        state_is_named = False
        if configuration.may_have_backend and (block_hash := self._backend_hash()) is not None:
            stage.replace_backend(block_hash)
            self.env["TF_WORKSPACE"] = workspace
        else:
            self.env["TF_WORKSPACE"] = stage.divert_workspace(workspace)
            state_is_named = configuration.reads_workspace
            if state_is_named and verb in _EVALUATING:
                # The workspace must keep its name, so the file is named instead. Only here: -state draws a warning.
                self.env["TF_WORKSPACE"] = workspace
                self._rest.insert(0, f"-state={state}")

        if self.runs_providers:
            self.env |= shortcut_variables(stage.isolation.provider, stage.folder, self.env)
        if self._command in _DOWNLOADING:
            self.env |= exempting([*self.env.get("NO_PROXY", "").split(","), *MODULE_HOSTS])
        if verb == "init":
            self._install_only()
        elif verb in ("apply", "show", "graph"):
            self._rest = [self._checked_file(word, state_is_named) for word in self._rest]
        elif self._command == ["state", "push"] and not {"-h", "-help", "--help"} & set(self._rest):
            _check_push(stage.folder / "".join(self._rest[-1:]), state)

    def _backend_hash(self) -> int | None:
        variables = arguments.variable_flags(self._rest) if "tofu" in Path(self._terraform).name else []
        return backend.ask_hash(self._terraform, self._stage.folder, self.env, variables)

    def _install_only(self) -> None:
        self._rest = arguments.without_backend(self._rest)
        if self._stage.isolation.cli_config:
            # Other providers come from the user's own mirrors, and our build's hash stays out of the lock file.
            self.env["TF_CLI_CONFIG_FILE"] = self._own.get("TF_CLI_CONFIG_FILE", "")
            self.env["TF_REATTACH_PROVIDERS"] = json.dumps(_RUNNING_PROVIDER)

    def _manage_workspaces(self, workspace: str) -> None:
        """Workspaces are made, chosen and deleted among the emulated states, as if they had a configuration."""
        stage = self._stage
        if self._command[1:] == ["select"] and self._rest and _is_workspace_name(self._rest[-1]):
            stage.workspace_folder(self._rest[-1])
        selected = stage.selected_workspace()
        stage.select_workspace(selected)
        self.env |= {"TF_DATA_DIR": ".terraform", "TF_WORKSPACE": "" if workspace == selected else workspace}
        self._options = arguments.without(self._options, ["chdir"])
        self.cwd = stage.states

    def _checked_file(self, word: str, state_is_named: bool) -> str:
        """An argument as it is, unless it names a state file to show, or a plan that a real run saved."""
        stage = self._stage
        showing = self._command == ["show"]
        path = stage.folder / re.sub(r"^--?plan=", "", word)
        if not os.path.isfile(path):
            return self._state_to_show(word) if showing and path.suffix == ".tfstate" else word

        from mockarm.runner.terraform.saved_plan import planned_backend

        planned = planned_backend(path)
        if planned is None:
            return self._state_to_show(word) if showing and _lineage(path) else word
        ours = planned.workspace.startswith(stage.isolation.name) or os.fsencode(stage.states) in planned.config
        if planned.type != "local" or not (ours or state_is_named):
            raise Problem(
                f"{word} is not a readable plan of this emulated state, so using it could touch real state.\n"
                "Make the plan under mockarm too; with --fresh, within the same 'mockarm run'."
            )
        return word

    def _state_to_show(self, word: str) -> str:
        """A flag's value has been replaced already."""
        return word if word.startswith("-") else str(self._stage.emulated_file(word))


def _is_workspace_name(name: str) -> bool:
    return re.fullmatch(r"(?![.-])[^/\\\s]+", name) is not None


def _check_push(source: Path, state: Path) -> None:
    """Only an edited copy of the emulated state may replace it."""
    if not _lineage(state) or _lineage(source) != _lineage(state):
        raise Problem(
            "'state push' could bring real state into an emulated run.\n"
            "Push only a file that 'terraform state pull' wrote under mockarm, from the same state."
        )


def _lineage(state: Path) -> bytes | None:
    found = state.is_file() and re.search(rb'"lineage":\s*"(.*?)"', state.read_bytes())
    return found[1] if found else None
