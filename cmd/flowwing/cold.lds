/* A page fault maps the pages around it too, up to megabytes of them, but never past its segment.
   So what most runs never touch goes in segments of its own, where it costs them no memory. */
SECTIONS {
  .cold.text ALIGN(CONSTANT(MAXPAGESIZE)) : {
    *libssl.a:*(.text .text.*)
    *libcrypto.a:*(.text .text.*)
    *libsqlite3.a:*(.text .text.*)
    *libre2.a:*(.text .text.*)
    *libutf8proc.a:*(.text .text.*)
    *libasmjit.a:*(.text .text.*)
    *libedit.a:*(.text .text.*)
    *libtinfo.a:*(.text .text.*)
    *libz.a:*(.text .text.*)
    *libzstd.a:*(.text .text.*)
    *libdeflate.a:*(.text .text.*)
    *libsodium.a:*(.text .text.*)
    *libabsl_*.a:*(.text .text.*)
    /* By name, since these files may also hold the one copy of a template that every run uses. */
    *(.text.*2fw3cmd3doc* .text.*2fw3cmd3lsp*)
    *(.text.*2fw4sema4Flow* .text.*2fw4sema6Linter* .text.*2fw4sema11UnusedNames*)
    *(.text.*2fw8frontend6Search* .text.*2fw8frontend7Outline* .text.*2fw8frontend7Overlay*)
    *(.text.*2fw8frontend9TryRename* .text.*2fw8frontend10PlaceOrder*)
    */runtime/jit/*(.text .text.*)
    */runtime/parallel/*(.text .text.*)
    */stdlib/cli/*(.text .text.*)
    */stdlib/crypto/*(.text .text.*)
    */stdlib/gzip/*(.text .text.*)
    */stdlib/postgres/*(.text .text.*)
    */stdlib/toml/*(.text .text.*)
    */stdlib/vortex/*(.text .text.*)
    /* By namespace, since these files may also hold the one copy of a template that all runs use. */
    */cmd/flowwing/*(.text.*3cmd5debug* .text.*3cmd9libraries* .text.*3cmd4test*)
  }
  .cold.rodata ALIGN(CONSTANT(MAXPAGESIZE)) : {
    *libssl.a:*(.rodata .rodata.*)
    *libcrypto.a:*(.rodata .rodata.*)
    *libsqlite3.a:*(.rodata .rodata.*)
    *libre2.a:*(.rodata .rodata.*)
    *libutf8proc.a:*(.rodata .rodata.*)
    *libz.a:*(.rodata .rodata.*)
    *libzstd.a:*(.rodata .rodata.*)
    *libdeflate.a:*(.rodata .rodata.*)
    *libsodium.a:*(.rodata .rodata.*)
    *libabsl_*.a:*(.rodata .rodata.*)
    */cmd/flowwing/*/manual_text.o(.rodata .rodata.*)
  }
  /* Apart from the libraries, so that bringing a small module maps none of those. `text` is not
     here, because a header of Boost gives it an initialiser, which every run would touch. */
  .modules.text ALIGN(CONSTANT(MAXPAGESIZE)) : {
    */stdlib/bytes/*(.text .text.*)
    */stdlib/csv/*(.text .text.*)
    */stdlib/file/*(.text .text.*)
    */stdlib/io/*(.text .text.*)
    */stdlib/json/*(.text .text.*)
    */stdlib/math/*(.text .text.*)
    */stdlib/net/*(.text .text.*)
    */stdlib/process/*(.text .text.*)
    */stdlib/regex/*(.text .text.*)
    */stdlib/sqlite/*(.text .text.*)
    */stdlib/sys/*(.text .text.*)
    */stdlib/task/*(.text .text.*)
    */stdlib/time/*(.text .text.*)
    */stdlib/typed/*(.text .text.*)
  }
  .gcc_except_table ALIGN(CONSTANT(MAXPAGESIZE)) : { *(.gcc_except_table .gcc_except_table.*) }
  .eh_frame_hdr : { *(.eh_frame_hdr) }
  .eh_frame : { *(.eh_frame) }

  /* OpenSSL probes the processor before main, and again when it is first used. */
  /DISCARD/ : { *libcrypto.a:*(.init) }
  /* CLI11's headers define validators as globals, which `cli` does not use. */
  /DISCARD/ : { */stdlib/cli/*(.init_array) }
} INSERT AFTER .bss;
