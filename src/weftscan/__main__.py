from weftscan.cli.app import main

main()
