// Pages from templates.

#include "stdlib/typed/holes.h"
#include "stdlib/vortex/html_writer.h"
#include "stdlib/vortex/natives.h"

namespace fw::stdlib::http {
namespace {

using Content = HtmlWriter::Content;

constexpr int kMaxListDepth = 32;

struct Html : Instance<"vortex::Html"> {
  Traced<Str> markup;
};

Result<> AddHole(HtmlWriter& writer, const Type* html, Dyn value, int depth) {
  if (value.tag == Tag::kNull) return writer.AddValue("", Content::kText);
  if (TypeOfDyn(value) == html) {
    return writer.AddValue(static_cast<Html*>(value.cell())->markup->view(),
                           Content::kFinishedPage);
  }
  const AnyList* list = typed::AsList(value);
  if (list == nullptr) {
    Result<Str> text = typed::TextOfHole(value);
    if (!text.ok()) return text.TakeFault();
    const bool is_number = value.IsNumber() || value.tag == Tag::kBool;
    return writer.AddValue(text->view(), is_number ? Content::kNumber : Content::kText);
  }
  if (depth == kMaxListDepth)
    return Fail("Cannot put lists that are nested over {} deep in HTML.", kMaxListDepth);
  for (int32_t i = 0; i < list->length; ++i) {
    if (Result<> added = AddHole(writer, html, typed::ItemOf(list, i), depth + 1); !added.ok())
      return added;
  }
  return {};
}

Result<Html*> Fill(Context& cx, List<Str>* pieces, List<Dyn>* values) {
  Html* page = NewInstance<Html>(cx);
  HtmlWriter writer;
  for (int32_t i = 0; i < pieces->length; ++i) {
    writer.AddSource(pieces->items()[i].view());
    if (i >= values->length) continue;
    if (Result<> added = AddHole(writer, TypeOfCell(page), values->items()[i], 0); !added.ok())
      return added.TakeFault();
  }
  Result<std::string> markup = writer.Finish();
  if (!markup.ok()) return markup.TakeFault();
  page->markup = Str::From(*markup);
  return page;
}

}  // namespace

void DefineHtml(Module& module) {
  module.Def<EscapeHtml>("escapeHtml", {"text"});
  module.Class<Html>({{"_markup", &Html::markup}});
  module.Def<Fill>("_fill", {"pieces", "values"});
}

}  // namespace fw::stdlib::http
