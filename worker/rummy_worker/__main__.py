from rummy_worker.main import main

main()
