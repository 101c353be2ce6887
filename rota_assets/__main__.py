"""`python -m rota_assets` is the `rota` command."""

from .cli.main import main

if __name__ == "__main__":
    main()
