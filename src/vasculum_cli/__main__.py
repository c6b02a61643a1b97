from vasculum_cli.main import main

main()
