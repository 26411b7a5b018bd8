resources:
- bases/data.example.com_keystores.yaml
