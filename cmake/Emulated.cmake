# The component heddle::emulated, where Boost.Context is found. The installed package reads this too.

find_package(Boost 1.69 CONFIG QUIET COMPONENTS context)
if(TARGET Boost::context AND NOT TARGET heddle::emulated)
  add_library(heddle::emulated INTERFACE IMPORTED GLOBAL)
  target_link_libraries(heddle::emulated INTERFACE heddle::heddle Boost::context)
endif()
