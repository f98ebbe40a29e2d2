# html.c embeds the page's style sheet, its scripts and Chart.js.
find_file(CHART_JS chart.min.js PATHS /usr/share/javascript/chart.js REQUIRED NO_CMAKE_FIND_ROOT_PATH
          DOC "Chart.js 3, from libjs-chart.js")
file(GLOB page_files CONFIGURE_DEPENDS page/*.css page/*.js)
set_source_files_properties(
  html.c TARGET_DIRECTORY inquest-core
  PROPERTIES OBJECT_DEPENDS "${page_files};${CHART_JS}"
             COMPILE_OPTIONS -fno-lto # it would lose the embedded files' labels
             COMPILE_DEFINITIONS "PAGE_DIR=\"${CMAKE_CURRENT_SOURCE_DIR}/page\";CHART_JS=\"${CHART_JS}\"")
