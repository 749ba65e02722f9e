from mockarm.cli import main

main()
