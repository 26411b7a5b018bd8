resources:
- service_account.yaml
- role.yaml
- role_binding.yaml
- leader_election.yaml
