from vault_runner.cli import main

if __name__ == "__main__":
    main(prog_name="vault-runner")
