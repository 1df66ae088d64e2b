from rummy.cli.main import main

main(prog_name="rummy")
