import pytest

from mockarm.settings import DEFAULT_SUBSCRIPTION

pytestmark = pytest.mark.clients

APPLY = "apply -auto-approve -no-color"
REAL = "-var marker=production"


@pytest.fixture
def deployed(project):
    """A project with real local state, of which no emulated run may change a byte or leave a file behind."""
    project.real(f"terraform {APPLY} {REAL}")
    project.before = project.files()
    yield project
    assert project.files() == project.before


@pytest.mark.parametrize(
    "script",
    [
        f"terraform {APPLY}",
        f"terraform {APPLY} -state=terraform.tfstate",
        f'terraform {APPLY} --state "$PWD/terraform.tfstate" -backup terraform.tfstate',
        f"terraform {APPLY} -state-out=terraform.tfstate",
        f"TF_WORKSPACE=default TF_DATA_DIR=.terraform TF_CLI_ARGS_apply=-state=terraform.tfstate terraform {APPLY}",
        f"cd ..; terraform -chdir='my project' {APPLY}",
        f'"$TF" {APPLY}',
        f'cd ..; "$TF" -chdir="my project" {APPLY}',
    ],
)
def test_an_apply_starts_from_nothing_and_is_remembered(deployed, script):
    output = deployed.emulated(script)
    assert "1 added, 0 changed" in output
    assert "production" not in output
    assert deployed.emulated("terraform output -raw marker") == "emulated"


def test_opentofu_is_isolated_too(deployed):
    deployed.use("tofu")
    assert "1 added, 0 changed" in deployed.emulated(f"tofu {APPLY} -state=terraform.tfstate")


def test_a_makefile_is_isolated_too(deployed, program, tmp_path):
    (tmp_path / "Makefile").write_text(f"up:\n\tterraform init\n\tterraform {APPLY}\n")
    assert "1 added, 0 changed" in deployed.emulated(f"{program('make')} -f ../Makefile up")


def test_no_command_shows_real_state(deployed):
    commands = ["show", "show terraform.tfstate", "output", "state pull", "state show terraform_data.it"]
    assert "production" not in deployed.emulated("; ".join(f"terraform {words} || true" for words in commands))


@pytest.mark.parametrize("name", ["TF_CLI_ARGS", "TF_CLI_ARGS_apply"])
def test_inherited_arguments_keep_all_but_their_state_flags(deployed, name):
    deployed.env[name] = "-state terraform.tfstate -var 'marker=two words'"
    assert 'marker = "two words"' in deployed.emulated(f'"$TF" {APPLY}')


def test_a_call_by_absolute_path_that_names_real_state_is_refused_with_the_reason(deployed):
    output = deployed.emulated(f'"$TF" {APPLY} -state=terraform.tfstate', succeeds=False)
    assert "mockarm" in output
    assert "production" not in output


def test_such_a_call_is_refused_for_state_outside_the_project_too(project, tmp_path):
    project.real(f"terraform {APPLY} {REAL} -state=../prod.json")
    before = (tmp_path / "prod.json").read_bytes()
    assert "mockarm" in project.emulated(f'"$TF" {APPLY} -state "../prod.json"', succeeds=False)
    assert (tmp_path / "prod.json").read_bytes() == before


@pytest.mark.parametrize("tool", ["terraform", "tofu"])
def test_a_configuration_that_reads_its_workspace_sees_default(project, tool):
    project.use(tool)
    project.write("name.tf", 'output "name" { value = terraform.workspace }')
    project.real(f"{tool} {APPLY} {REAL}")
    before = project.files()
    output = project.emulated(f"{tool} plan -state= -out=../plan; {tool} apply -no-color -state= ../plan")
    assert "1 added, 0 changed" in output
    assert 'name = "default"' in output
    assert project.files() == before


def test_real_state_is_restored_if_such_a_call_also_ignores_locks(deployed, capsys):
    deployed.emulated(
        f'"$TF" {APPLY} -state=terraform.tfstate -lock=false -backup=- -var marker={DEFAULT_SUBSCRIPTION}'
    )
    assert "restored" in capsys.readouterr().err


def test_a_state_file_that_something_else_changed_is_kept_in_both_forms(project):
    project.write("terraform.tfstate", "before")
    project.emulated("printf after > terraform.tfstate")
    assert sorted(path.read_text() for path in project.folder.glob("terraform.tfstate*")) == ["after", "before"]


def test_a_fresh_run_neither_sees_nor_changes_earlier_emulated_state(deployed):
    deployed.emulated(f"terraform {APPLY} -var marker=kept")
    kept = deployed.files(emulated=True)
    assert "1 added" in deployed.emulated(f"terraform {APPLY}", fresh=True)
    assert "1 added" in deployed.emulated(f'"$TF" {APPLY}', fresh=True)
    assert deployed.files(emulated=True) == kept
    assert deployed.emulated("terraform output -raw marker") == "kept"


def test_a_call_by_absolute_path_in_an_unprepared_subfolder_leaves_nothing_there(project):
    project.write("stack/main.tf", (project.folder / "main.tf").read_text())
    before = project.files()
    project.emulated(f'cd stack; "$TF" {APPLY}')
    assert project.files() == before
    assert project.emulated("terraform -chdir=stack output -raw marker") == "emulated"


@pytest.mark.parametrize("selection", ["inherited", "selected outside", "selected under mockarm"])
def test_a_workspace_keeps_its_name_but_not_its_real_state(project, selection):
    project.write("name.tf", 'output "name" { value = { prod = "is prod" }[terraform.workspace] }')
    project.real(f"terraform workspace new prod; terraform {APPLY} {REAL}")
    if selection != "selected outside":
        project.real("terraform workspace select default")
    if selection == "inherited":
        project.env["TF_WORKSPACE"] = "prod"
    before = project.files()
    if selection == "selected under mockarm":
        project.emulated("terraform workspace select prod")
    output = project.emulated(
        "terraform plan -out=../plan; terraform apply -no-color ../plan; terraform workspace show"
    )
    assert "1 added, 0 changed" in output
    assert output.endswith('"is prod"\nprod\n')
    assert project.emulated("terraform output -raw marker") == "emulated"
    assert project.files() == before


def test_emulated_workspaces_have_a_state_each(deployed):
    deployed.emulated(f"terraform {APPLY} -var marker=first; terraform workspace new next; terraform {APPLY}")
    assert deployed.emulated("terraform workspace select default >/dev/null; terraform output -raw marker") == "first"


def test_a_plan_saved_under_mockarm_applies_and_a_real_one_is_refused(deployed):
    deployed.real("terraform plan -out=../real.plan")
    assert "not a readable plan of this emulated state" in deployed.emulated(
        "terraform apply ../real.plan", succeeds=False
    )
    deployed.emulated("terraform plan -out=../emulated.plan")
    assert "1 added" in deployed.emulated("terraform apply ../emulated.plan")


def test_only_emulated_state_can_be_pushed(deployed):
    deployed.emulated(f"terraform {APPLY}; terraform state pull > ../pulled; terraform state push ../pulled")
    assert "real state" in deployed.emulated("terraform state push -force terraform.tfstate", succeeds=False)


def test_reading_another_configurations_state_is_refused_by_file_name(project):
    project.write("main.tf", 'module "app" { source = "./app" }\n# data "terraform_remote_state" "old" {}')
    project.write(
        "app/inputs.tf",
        'locals {\n clean = <<E\n rm /tmp/*\nE\n}\ndata "terraform_remote_state" "network" { backend = "local" }',
    )
    output = project.emulated("terraform init; terraform plan", succeeds=False)
    assert "app/inputs.tf has a terraform_remote_state" in output
