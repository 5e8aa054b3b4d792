# How the project's folders declare their programs, kernels and tests.
#
# An app is a static library, which its tests link too, and a thin program:
#   add_library(qmc STATIC potential.c)
#   target_link_libraries(qmc PUBLIC app_base)
#   adlb_add_kernels(qmc pair_kernel.c)
#   adlb_add_program(adlb-qmc SOURCES cli/main.c LIBRARIES qmc app_cli)
# Includes start at apps/: #include "base/context.h".

# Adds each folder under `parent` that has a CMakeLists.txt. The option ADLB_WITH_<FOLDER>
# switches an app off together with its tests.
function(adlb_add_folders parent)
    file(GLOB lists CONFIGURE_DEPENDS ${parent}/*/CMakeLists.txt)
    foreach(list IN LISTS lists)
        get_filename_component(folder ${list} DIRECTORY)
        get_filename_component(name ${folder} NAME)
        string(TOUPPER ADLB_WITH_${name} switch)
        if(parent STREQUAL "apps")
            option(${switch} "Build ${name}" ON)
        endif()
        if(${switch} OR NOT DEFINED ${switch})
            add_subdirectory(${folder})
        endif()
    endforeach()
endfunction()

# The shared library adlb_NAME, which holds all of the static libraries that follow. It exports the
# functions that match `exported`, and keeps its own copy of whatever else they need.
function(adlb_add_public_library name exported)
    set(target adlb_${name})
    file(CONFIGURE OUTPUT ${target}.map CONTENT "{ global: ${exported}; local: *; };\n")
    file(CONFIGURE OUTPUT ${target}.c CONTENT "typedef int nothing_of_its_own;\n")
    add_library(${target} SHARED ${CMAKE_CURRENT_BINARY_DIR}/${target}.c)
    add_library(adlb::${target} ALIAS ${target})
    target_link_libraries(${target} PRIVATE -Wl,--whole-archive ${ARGN} -Wl,--no-whole-archive)
    target_link_options(${target} PRIVATE
        -Wl,--version-script=${CMAKE_CURRENT_BINARY_DIR}/${target}.map)
    if(NOT ADLB_SANITIZE)
        target_link_options(${target} PRIVATE -Wl,--no-undefined)
    endif()
    target_link_libraries(${target} INTERFACE adlb)
    set(pc_libraries "-ladlb_base -ladlb")
    if(NOT name STREQUAL "base")
        target_link_libraries(${target} INTERFACE adlb_base)
        set(pc_libraries "-l${target} ${pc_libraries}")
    endif()
    set_target_properties(${target} PROPERTIES
        VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
    adlb_install_library(${target} "${pc_libraries}")
endfunction()

function(adlb_add_program name)
    cmake_parse_arguments(ARG "" "" "SOURCES;LIBRARIES" ${ARGN})
    add_executable(${name} ${ARG_SOURCES})
    target_link_libraries(${name} PRIVATE ${ARG_LIBRARIES})
    install(TARGETS ${name})
    set_property(GLOBAL APPEND PROPERTY adlb_programs ${name})
endfunction()

if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
    set(adlb_lesser_sets generic avx2)
    set(adlb_best_set avx512)
else()
    set(adlb_best_set generic)
endif()

# Compiles the sources into `target` once for each instruction set; see simd/instruction_set.h.
function(adlb_add_kernels target)
    # The levels x86-64-v3 and -v4, spelt out: GCC has their names only from release 11.
    set(flags_avx2 -march=x86-64 -mavx2 -mbmi -mbmi2 -mf16c -mfma -mlzcnt -mmovbe -mpopcnt)
    if(CMAKE_C_COMPILER_ID STREQUAL "GNU" AND CMAKE_C_COMPILER_VERSION VERSION_LESS 11)
        list(APPEND flags_avx2 -mno-avx256-split-unaligned-load -mno-avx256-split-unaligned-store)
    endif()
    set(flags_avx512 ${flags_avx2} -mavx512f -mavx512bw -mavx512cd -mavx512dq -mavx512vl
        -mprefer-vector-width=512)
    foreach(set IN LISTS adlb_lesser_sets adlb_best_set)
        add_library(${target}_${set} OBJECT ${ARGN})
        target_compile_options(${target}_${set} PRIVATE -ffp-contract=fast ${flags_${set}}
            $<TARGET_PROPERTY:${target},COMPILE_OPTIONS>)
        target_compile_definitions(${target}_${set} PRIVATE KERNEL_SET=${set})
        target_include_directories(${target}_${set} PRIVATE
            $<TARGET_PROPERTY:${target},INCLUDE_DIRECTORIES>)
        target_link_libraries(${target}_${set} PRIVATE app_base)
        target_sources(${target} PRIVATE $<TARGET_OBJECTS:${target}_${set}>)
    endforeach()
    # The lesser sets seldom run under the sanitizers, and compile sooner with checks out of line.
    if(ADLB_SANITIZE AND CMAKE_C_COMPILER_ID STREQUAL "GNU")
        foreach(set IN LISTS adlb_lesser_sets)
            target_compile_options(${target}_${set} PRIVATE
                --param=asan-instrumentation-with-call-threshold=0)
        endforeach()
    endif()
endfunction()

# Registers a test. Status 77 means skipped.
function(adlb_add_test name)
    add_test(NAME ${name} COMMAND ${ARGN})
    set(environment
        ADLB_SOURCE=${PROJECT_SOURCE_DIR}
        ADLB_BUILD=${PROJECT_BINARY_DIR}
        ADLB_CALIBRATION=off
        HWLOC_COMPONENTS=-pci,-linuxio # reading a virtual PCI bus is half the cost of a launch
        PYTHONPATH=${PROJECT_BINARY_DIR}/python
        LSAN_OPTIONS=suppressions=${PROJECT_SOURCE_DIR}/tests/support/leaks.supp:print_suppressions=0)
    set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 600
        ENVIRONMENT "${environment}")
endfunction()

# A program that only tests and benchmarks run; it lands in the build's tests/bin.
function(adlb_add_test_program name)
    cmake_parse_arguments(ARG "" "" "SOURCES;LIBRARIES" ${ARGN})
    add_executable(${name} ${ARG_SOURCES})
    target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR}/tests)
    target_link_libraries(${name} PRIVATE ${ARG_LIBRARIES})
    set_target_properties(${name} PROPERTIES
        RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
endfunction()

# A CUnit program whose main is RUN_TESTS from support/unit_test.h.
function(adlb_add_unit_test name)
    cmake_parse_arguments(ARG "" "" "SOURCES;LIBRARIES" ${ARGN})
    adlb_add_test_program(${name} SOURCES ${ARG_SOURCES} LIBRARIES ${ARG_LIBRARIES} unit_test)
    adlb_add_test(${name} ${name})
endfunction()

# Each test_NAME.py of this folder becomes the test PREFIX_NAME; see tests/support/programs.py.
function(adlb_add_python_tests prefix)
    file(GLOB files CONFIGURE_DEPENDS test_*.py)
    foreach(file IN LISTS files)
        string(REGEX REPLACE ".*/test_(.*)\\.py" "${prefix}_\\1" name ${file})
        adlb_add_test(${name} ${ADLB_PYTEST} -q ${file})
    endforeach()
endfunction()
