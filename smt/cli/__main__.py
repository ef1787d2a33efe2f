from smt.cli.main import main

main()
