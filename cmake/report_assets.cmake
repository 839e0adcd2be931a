# Embeds the files of src/report/page/ in the library, as the rows of a table in report/page.cpp.
# This runs at configure time, so that linters find the result. Editing a file configures again.
function(graphkeel_embed_report_assets target)
  file(GLOB assets CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/report/page/*)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${assets})
  set(rows "")
  foreach(asset IN LISTS assets)
    cmake_path(GET asset FILENAME name)
    file(READ ${asset} text)
    string(APPEND rows "{\"${name}\", R\"asset(${text})asset\"},\n")
  endforeach()
  set(folder ${PROJECT_BINARY_DIR}/generated)
  file(CONFIGURE OUTPUT ${folder}/report_assets.inc CONTENT "@rows@" @ONLY)
  target_include_directories(${target} PRIVATE ${folder})
endfunction()

graphkeel_embed_report_assets(graphkeel)
