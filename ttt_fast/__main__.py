from ttt_fast.cli.main import main

main()
