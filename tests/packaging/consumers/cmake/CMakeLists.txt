# A user's CMake project, into which check_install.sh copies the programs.
cmake_minimum_required(VERSION 3.16)
project(consumer C)

foreach(unavailable "99" "0.99" "0.1;COMPONENTS;nonsense")
  find_package(evcl ${unavailable} QUIET)
  if(evcl_FOUND)
    message(FATAL_ERROR "evcl was found for ${unavailable}")
  endif()
endforeach()
find_package(evcl 0.1 REQUIRED OPTIONAL_COMPONENTS mpi)

add_executable(shared quickstart.c)
target_link_libraries(shared PRIVATE evcl::evcl)
add_executable(static quickstart.c)
target_link_libraries(static PRIVATE evcl::static)

if(evcl_mpi_FOUND)
  add_executable(mpi_shared ranks.c)
  target_link_libraries(mpi_shared PRIVATE evcl::mpi)
  add_executable(mpi_static ranks.c)
  target_link_libraries(mpi_static PRIVATE evcl::mpi_static)
endif()
