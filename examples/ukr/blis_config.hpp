// Writes a sub-configuration of BLIS 2. Its kernels are assembly, so that BLIS needs no C++.
#pragma once

#include <algorithm>
#include <map>
#include <regex>
#include <string>
#include <vector>

#include "ukr/description.hpp"
#include "ukr/toolchain.hpp"

namespace ukr {

/// Texts by their paths in a BLIS tree.
using Files = std::map<std::string, std::string>;

namespace detail {

inline std::string named(std::string text, const std::string& name) {
  text = std::regex_replace(text, std::regex("@name@"), name);
  return std::regex_replace(text, std::regex("@NAME@"), heddle::detail::upper_case(name));
}

inline constexpr const char* context_source = R"(
typedef struct
{
	int64_t mr, nr, mc, kc, nc, prefers_rows;
	void_fp gemm, packm;
} selection_t;

// Given the sides that are wanted, of which 0 is any. Returns -1 if the type has no kernels here,
// and 0 if none has those sides.
int bli_@name@_select( int scalar_bytes, selection_t* selection );

static int64_t side( const char* variable )
{
	const char* text = getenv( variable );
	if ( text == NULL ) return 0;
	char* end;
	const long value = strtol( text, &end, 10 );
	if ( value >= 0 && end[ strspn( end, " \t\r\n" ) ] == '\0' ) return value;
	fprintf( stderr, "libblis: %s is \"%s\", but must be a whole number\n", variable, text );
	abort();
}

// trsm wants MC and NC to be multiples of both sides of the tile.
static dim_t whole_tiles( dim_t size, const selection_t* s )
{
	const dim_t unit = bli_lcm( s->mr, s->nr );
	return ( size + unit - 1 ) / unit * unit;
}

// Unless they are 0, `blocks` are MC in tiles, KC, and NC in tiles; then the most of each.
static void install( num_t dt, const char* rows, const char* columns, const dim_t* blocks, cntx_t* cntx )
{
	selection_t s = { .mr = side( rows ), .nr = side( columns ) };
	const int found = bli_@name@_select( ( int )bli_dt_size( dt ), &s );
	if ( found < 0 ) return;
	if ( found == 0 )
	{
		fprintf( stderr, "libblis: no kernel of @name@ has %s=%ld and %s=%ld, where 0 is any\n",
		         rows, ( long )s.mr, columns, ( long )s.nr );
		abort();
	}
	bli_cntx_set_ukr_dt( s.gemm, dt, BLIS_GEMM_UKR, cntx );
	bli_cntx_set_ukr_dt( s.packm, dt, BLIS_PACKM_KER, cntx );
	bli_cntx_set_ukr_pref_dt( s.prefers_rows, dt, BLIS_GEMM_UKR_ROW_PREF, cntx );

	const kerid_t ids[] = { BLIS_MR, BLIS_NR, BLIS_MC, BLIS_KC, BLIS_NC };
	for ( int most = 0; most < 2; ++most, blocks += 3 )
	{
		if ( blocks[ 0 ] > 0 )
		{
			s.mc = whole_tiles( blocks[ 0 ] * s.mr, &s );
			s.kc = blocks[ 1 ];
			s.nc = whole_tiles( blocks[ 2 ] * s.nr, &s );
		}
		const dim_t sizes[] = { s.mr, s.nr, s.mc, s.kc, s.nc };
		for ( int i = 0; i < 5; ++i )
		{
			if ( most ) bli_cntx_set_blksz_max_dt( dt, ids[ i ], sizes[ i ], cntx );
			else        bli_cntx_set_blksz_def_dt( dt, ids[ i ], sizes[ i ], cntx );
		}
	}
}

void bli_cntx_init_@name@( cntx_t* cntx )
{
	bli_cntx_init_@name@_ref( cntx );
	install( BLIS_FLOAT, "BLIS_MR_S", "BLIS_NR_S", float_blocks, cntx );
	install( BLIS_DOUBLE, "BLIS_MR_D", "BLIS_NR_D", double_blocks, cntx );
}
)";

/// C++ by the name of its assembly file. One lets BLIS select, and each other makes some kernels.
inline Files kernel_sources(const Description& description, const std::string& name) {
  constexpr std::size_t together = 16;
  const std::string head =
      "#include <heddle/backends/blis/configuration.hpp>\n"
      "using namespace heddle::blas;\n"
      "namespace blis = heddle::blis::detail;\n";
  const auto& [l1, l2, l3] = description.caches;
  Files sources;
  std::string declarations, body;
  for (const int bytes : {4, 8}) {
    Family all;
    for (const Family& family : description.families) {
      if (family[0].scalar_bytes == bytes) all.insert(all.end(), family.begin(), family.end());
    }
    if (all.empty()) continue;
    const char* const scalar = all[0].scalar();
    body += concat("if (scalar_bytes == ", bytes, ") {\nAnyMicrokernel<", scalar, "> all[",
                   all.size(), "];\n");
    for (std::size_t first = 0; first < all.size(); first += together) {
      const std::string part = concat("bli_", name, '_', scalar, '_', first / together);
      const std::string signature =
          concat("extern \"C\" void ", part, "(AnyMicrokernel<", scalar, ">* all)");
      std::string& text = sources[part] = head + signature + " {\n";
      for (std::size_t n = first; n < std::min(all.size(), first + together); ++n)
        text += concat("all[", n, "] = ", all[n].type(), "::any();\n");
      text += "}\n";
      declarations += signature + ";\n";
      body += part + "(all);\n";
    }
    body += concat("return blis::select<", scalar, ">(all, {", l1, ", ", l2, ", ", l3,
                   "}, *selection);\n}\n");
  }
  sources["bli_kernels_" + name] =
      concat(head, declarations, "extern \"C\" int bli_", name,
             "_select(int scalar_bytes, blis::Selection* selection) {\n", body, "return -1;\n}\n");
  return sources;
}

/// Text that goes before the line on which an anchor starts.
struct Edit {
  const char *file, *anchor, *text;
};

inline constexpr Edit edits[] = {
    {"config_registry", "\ngeneric:", "@name@: @name@\n"},
    {"frame/include/bli_type_defs.h", "\n\t// Generic architecture/conf", "\tBLIS_ARCH_@NAME@,\n"},
    {"frame/base/bli_arch.c", "\n    \"generic\"", "    \"@name@\",\n"},
    {"frame/base/bli_arch.c", "\n\t\t// Generic microarchitecture.",
     "\t\t#ifdef BLIS_FAMILY_@NAME@\n\t\tid = BLIS_ARCH_@NAME@;\n\t\t#endif\n"},
    {"frame/include/bli_arch_config.h", "\n// -- Generic --\n\n#ifdef BLIS_FAMILY_GENERIC",
     "#ifdef BLIS_FAMILY_@NAME@\n#include \"bli_family_@name@.h\"\n#endif\n"},
    {"frame/include/bli_gentconf_macro_defs.h", "\n// -- Generic architectures",
     "#ifdef BLIS_CONFIG_@NAME@\n#define INSERT_GENTCONF_@NAME@ GENTCONF( @NAME@, @name@ )\n"
     "#else\n#define INSERT_GENTCONF_@NAME@\n#endif\n"},
    {"frame/include/bli_gentconf_macro_defs.h", "\nINSERT_GENTCONF_GENERIC",
     "INSERT_GENTCONF_@NAME@ \\\n"}};

}  // namespace detail

inline void check_name(const std::string& name) {
  if (name.size() > 40 || !std::regex_match(name, std::regex("[a-z][a-z0-9]*(_[a-z0-9]+)*"))) {
    fail("the name is \"", name, "\", but must be up to 40 small letters, digits and single ",
         "underscores, starting with a letter");
  }
}

inline void check_author(const std::string& author) {
  if (author.size() > 200 || std::ranges::any_of(author, [](unsigned char c) { return c < ' '; }))
    fail("the author must be one line of up to 200 characters");
}

/// The files of a BLIS tree that change when the configuration is registered in it.
inline Files registration(const fs::path& tree, const std::string& name) {
  Files files;
  for (const auto& [file, anchor, text] : detail::edits) {
    if (!fs::is_regular_file(tree / file)) {
      fail(tree.string(), " is not a source tree of BLIS 2: it lacks ", file);
    }
    std::string& content = files.try_emplace(file, read_file(tree / file)).first->second;
    const auto at = content.find(anchor);
    if (at == std::string::npos) fail((tree / file).string(), " is not as BLIS 2 has it");
    content.insert(at + 1, detail::named(text, name));
  }
  if (fs::exists(tree / "config" / name) || fs::exists(tree / "kernels" / name)) {
    fail(tree.string(), " already has something named ", name);
  }
  return files;
}

/// The same in words, for a configuration that is written alone.
inline Files registration_notes(const std::string& name) {
  std::string text = "Copy config/ and kernels/ into a tree of BLIS 2, and add these lines.\n";
  for (const auto& [file, anchor, lines] : detail::edits) {
    text += concat("\nIn ", file, ", before", anchor, "\nadd\n", detail::named(lines, name));
  }
  return {{"REGISTER.txt", text}};
}

inline Files configuration(const Description& description, const std::string& name,
                           const std::string& author, const Toolchain& toolchain, int jobs) {
  const blas::detail::IsaTraits& isa = description.isa->traits;
  Command flags{"-fPIC", "-fvisibility=hidden", "-fno-exceptions", "-fno-rtti"};
  if (toolchain.is_clang()) flags.emplace_back("-fno-addrsig");
  // BLIS's buffers on the stack hold four times this many registers of this size.
  const bool outer = description.isa->operations[0].outer;
  const int registers = isa.registers + (outer ? isa.vector_bytes : 0);
  const Files files{
      {"config/@name@/bli_cntx_init_@name@.c",
       concat("#include \"blis.h\"\n\nstatic const dim_t float_blocks[] = { ",
              heddle::detail::join(description.block_sizes[0]),
              " };\nstatic const dim_t double_blocks[] = { ",
              heddle::detail::join(description.block_sizes[1]), " };\n", detail::context_source)},
      {"config/@name@/bli_family_@name@.h",
       concat("#define BLIS_SIMD_MAX_SIZE ", std::max(64, isa.vector_bytes),
              "\n#define BLIS_SIMD_MAX_NUM_REGISTERS ", std::max(32, registers), '\n')},
      {"config/@name@/bli_kernel_defs_@name@.h", "// The tile is chosen at run time.\n"},
      {"config/@name@/make_defs.mk",
       concat("THIS_CONFIG := @name@\nCPPROCFLAGS :=\nCMISCFLAGS :=\nCPICFLAGS := -fPIC\n"
              "CWARNFLAGS :=\nCDBGFLAGS :=\nCOPTFLAGS := -O2\nCKOPTFLAGS := -O3\nCKVECFLAGS := ",
              isa.toolchain.flags,
              "\nCROPTFLAGS := -O3\nCRVECFLAGS := $(CKVECFLAGS)\n"
              "$(eval $(call store-make-defs,$(THIS_CONFIG)))\n")}};
  Files result;
  for (const auto& [path, text] : files)
    result[detail::named(path, name)] = detail::named(text, name);
  // The full stop keeps a backslash at the name's end from joining the next line.
  result[detail::named("config/@name@/bli_cntx_init_@name@.c", name)].insert(
      0, concat("// Written by heddle-ukr", author.empty() ? "" : " for ", author, ".\n"));
  const Files sources = detail::kernel_sources(description, name);
  std::vector<std::pair<std::string, std::string>> parts(sources.begin(), sources.end());
  in_parallel(parts.size(), jobs,
              [&](std::size_t n) { parts[n].second = toolchain.assembly(parts[n].second, flags); });
  for (const auto& [stem, assembly] : parts)
    result[concat("kernels/", name, "/3/", stem, ".s")] = assembly;
  return result;
}

}  // namespace ukr
