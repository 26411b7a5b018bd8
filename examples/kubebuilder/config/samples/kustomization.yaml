resources:
- data_v1_keystore.yaml
