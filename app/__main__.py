from prover3d.app.cli.main import main

if __name__ == "__main__":
    main()
