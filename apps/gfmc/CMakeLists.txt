pkg_search_module(LAPACKE REQUIRED IMPORTED_TARGET lapacke openblas)

# Each file parameters/NUCLEUS-POTENTIAL.txt becomes one initialiser in trial/tuning.c.
file(GLOB parameter_files CONFIGURE_DEPENDS parameters/*.txt)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${parameter_files})
set(shipped "")
foreach(file IN LISTS parameter_files)
    get_filename_component(name ${file} NAME_WLE)
    string(REGEX REPLACE "^([^-]+)-(.+)$" "\"\\1\", \"\\2\"" name ${name})
    file(STRINGS ${file} values REGEX "^[a-z]")
    list(TRANSFORM values REPLACE "^([^ ]+) (.+)$" "{\"\\1\", \\2}")
    list(JOIN values ", " values)
    string(APPEND shipped "{${name}, {${values}}},\n")
endforeach()
file(CONFIGURE OUTPUT shipped_parameters.inc CONTENT "${shipped}")

# Kernels are compiled once for each instruction set.
file(GLOB sources CONFIGURE_DEPENDS forces/*.c basis/*.c trial/*.c methods/*.c reports/*.c calls/*.c)
file(GLOB kernels CONFIGURE_DEPENDS kernels/*.c observables/*.c)
add_library(gfmc STATIC ${sources} walk/split.c walk/walk.c walk/walk_device.c)
target_include_directories(gfmc PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(gfmc PUBLIC app_montecarlo gpu_gfmc PRIVATE PkgConfig::LAPACKE)
adlb_add_kernels(gfmc ${kernels} walk/measurement.c walk/packet_walkers.c walk/partner.c
    walk/projection_walk.c walk/strands.c walk/stretch.c walk/variational_walk.c)
adlb_add_public_library(gfmc "adlb_gfmc_*" gfmc)
adlb_add_program(adlb-gfmc SOURCES cli/command_line.c cli/main.c cli/potential_table.c
    LIBRARIES gfmc app_cli)
