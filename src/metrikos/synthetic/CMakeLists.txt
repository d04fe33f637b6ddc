metrikos_library(synthetic SOURCES generate.cpp recipes.cpp WITH UNITY metrikos_io)
