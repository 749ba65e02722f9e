#!/bin/sh
# Runs Terraform against the Compose file's server, on a copy of the project that has neither its state nor its backend.
set -eu

# The other variables are for shells that have mockarm itself installed.
wanted=$(grep -iE '^export (ARM_[A-Z_]+|[A-Z]+_PROXY|SSL_CERT_FILE|GO_AZURE_[A-Z_]+|CHECKPOINT_DISABLE)=' /shared/variables.sh)
eval "$wanted"
export TF_DATA_DIR=/terraform/data

cd "$(mktemp -d)"
tar -C /project -cf - --exclude .git --exclude .terraform --exclude .mockarm \
    --exclude '*.tfstate' --exclude '*.tfstate.*' . | tar -xf -
# Override files apply in the order of their names, so this one has the last word.
cat > zzz_mockarm_override.tf <<'END'
terraform {
  backend "local" {
    path          = "/terraform/terraform.tfstate"
    workspace_dir = "/terraform/workspaces"
  }
}
END
terraform init -input=false > /dev/null
exec terraform "$@"
