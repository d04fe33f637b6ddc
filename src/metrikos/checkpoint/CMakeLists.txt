metrikos_library(checkpoint SOURCES checkpoint.cpp hash.cpp items.cpp journal.cpp WITH UNITY metrikos_core)
target_link_libraries(metrikos_checkpoint PUBLIC -pthread)
