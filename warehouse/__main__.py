from warehouse.cli import main

main(prog_name="warehouse")
