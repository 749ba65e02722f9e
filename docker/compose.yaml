# PROJECT=/path/to/configuration docker compose -f docker/compose.yaml run --rm terraform apply
name: mockarm

x-mockarm: &mockarm
  build:
    context: ..
    dockerfile: docker/Dockerfile

services:
  mockarm:
    <<: *mockarm
    command: [serve, --host, 0.0.0.0, --state, /state]
    volumes:
      - config:/config
      - state:/state

  # Writes the variables and the CA's certificate into the shared volume. The CA's key stays in `config`.
  variables:
    <<: *mockarm
    entrypoint: [sh, -c]
    command:
      - mockarm env --url https://mockarm:8443 > /shared/variables.sh
    environment:
      MOCKARM_CA: /config/mockarm/tls/ca.pem
    healthcheck:
      disable: true
    depends_on:
      mockarm:
        condition: service_healthy
    volumes:
      - config:/config
      - shared:/shared

  terraform:
    image: hashicorp/terraform:1.13
    entrypoint: [sh, /terraform.sh]
    command: [plan]
    depends_on:
      variables:
        condition: service_completed_successfully
    volumes:
      - ./terraform.sh:/terraform.sh:ro
      - ${PROJECT:?Set PROJECT to the absolute path of your Terraform configuration}:/project:ro
      - shared:/shared:ro
      - terraform:/terraform

volumes:
  config:
  shared:
  state:
  terraform:
