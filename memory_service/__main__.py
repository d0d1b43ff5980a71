from memory_service.cli import main

main()
