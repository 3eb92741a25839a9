from hybridmatch_cli.main import main

main()
