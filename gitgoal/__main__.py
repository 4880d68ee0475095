from gitgoal.cli.main import main

main()
