// Recording names in the Index, for tools.

#include <algorithm>

#include "runtime/sema/checker.h"

namespace fw::sema {

bool Checker::Records(Span name) const {
  return !at_.unit->source.is_standard() && index_->Wants(at_.unit->source.Text(name));
}

void Checker::RecordName(Span span, const Among& among) {
  if (Records(span)) index_->references.push_back({&at_.unit->source, span, among});
}

// The checker makes calls of its own at the spans of other things, which the text tells apart.
void Checker::RecordMeaning(Span span, const Source* source, Span declaration) {
  const Source& here = at_.unit->source;
  if (source == nullptr || !Records(span) || here.Text(span) != source->Text(declaration)) return;
  for (auto each = index_->references.rbegin(); each != index_->references.rend(); ++each) {
    if (each->source != &here || each->span.begin != span.begin) continue;
    each->declared_in = source;
    each->declaration = declaration;
    return;
  }
}

void Checker::NoteDeclaration(Span span, const Among& among) {
  NoteName(span, among);
  NoteMeaning(span, &at_.unit->source, span);
}

// A module is declared by its file as a whole.
void Checker::NoteModule(Span span, const Unit* module) {
  if (index_ == nullptr || !Records(span)) return;
  index_->references.push_back(
      {&at_.unit->source, span, InBring{module}, module != nullptr ? &module->source : nullptr});
}

void Checker::NoteNamesakes(Place a, Place b) {
  if (a.source != nullptr && b.source != nullptr && index_->Wants(a.source->Text(a.span)))
    index_->namesakes.emplace_back(a, b);
}

// A file's constant may be needed above its declaration, by the size of an array or by a default.
void Checker::NoteLaterConstant(const syntax::Identifier& name) {
  const auto constant = at_.unit->constants.find(name.text);
  if (index_ == nullptr || constant == at_.unit->constants.end()) return;
  NoteMeaning(name.span, &at_.unit->source, SpanOf(constant->first, at_.unit->source));
}

Place Checker::DeclarationOf(const Field& field) const {
  if (field.declared != nullptr) return {field.declared->source, field.declared->name};
  const auto first = index_->unnamed_fields.find(&field);
  return first != index_->unnamed_fields.end() ? first->second : Place();
}

void Checker::NoteFieldNames(const typed::Literal& literal, const Type* record) {
  for (const std::string_view name : literal.names) {
    const Span span = SpanOf(name, at_.unit->source);
    if (!Records(span)) continue;
    const Field& field = *FindRecordField(record, name);
    if (field.declared == nullptr)
      index_->unnamed_fields.emplace(&field, Place{&at_.unit->source, span});
    const Place declaration = DeclarationOf(field);
    RecordName(span, record);
    RecordMeaning(span, declaration.source, declaration.span);
  }
}

// Records convert by the names of their fields.
void Checker::NoteConversion(const Type* from, const Type* to) {
  std::vector<std::pair<const Type*, const Type*>> pairs = {{from, to}};
  for (size_t i = 0; i < pairs.size(); ++i) {
    const auto [source, target] = pairs[i];
    const auto add = [&](const Type* a, const Type* b) {
      if (a != b && std::ranges::count(pairs, std::pair(a, b)) == 0) pairs.emplace_back(a, b);
    };
    if (source->element != nullptr && target->element != nullptr)
      add(source->element, target->element);
    if (!source->Is(TypeKind::kRecord) || !target->Is(TypeKind::kRecord)) continue;
    for (const Field& field : source->fields) {
      const Field* match = FindRecordField(target, field.name);
      if (match == nullptr) continue;
      NoteNamesakes(DeclarationOf(field), DeclarationOf(*match));
      add(field.type, match->type);
    }
  }
}

}  // namespace fw::sema
