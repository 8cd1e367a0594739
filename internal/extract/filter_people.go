package extract

import (
	"slices"
	"strings"

	"github.com/galateo-crawler/galateo/internal/wordmap"
)

// personalRoles are the properties that name a person unless the page shows
// that they name an organisation. They are schema.org's properties that take a
// Person, less those that usually name a business (seller, provider, publisher,
// organizer and the like), plus a few of other vocabularies.
var personalRoles = wordSet(`accountablePerson acquiredFrom actor actors agent alumni artist athlete attendee attendees
	author authors bccRecipient borrower buyer byArtist candidate ccRecipient character children coach colleague
	colleagues colorist composer contributor copyrightHolder creator creditedTo creditText customer director directors
	editor employee employees endorsee endorsers followee follows founder founders illustrator inker instructor knows
	landlord legalRepresentative letterer loser lyricist maintainer member members musicBy musicGroupMember opponent
	owner parent parents participant penciler performer performers producer readBy recipient referee relatedTo
	reviewedBy sender sibling siblings spokenByCharacter spouse toRecipient translator underName winner
	authorName byline has_creator reviewer`)

// personalDetails are properties that only a person has.
var personalDetails = wordSet("additionalName birthDate birthPlace familyName givenName honorificPrefix jobTitle worksFor")

// opinionProperties lead to reviews and comments, typed or not.
var opinionProperties = wordSet("acceptedAnswer comment comments review reviews reviewRating suggestedAnswer")

// wordSet matches property names in any letter case and vocabulary.
func wordSet(words string) func(property string) bool {
	set := wordmap.Set(strings.ToLower(words))
	return func(property string) bool { return set.GetLower(localName(property)) }
}

// people knows the @ids of a page's people and organisations.
type people struct {
	persons       map[string]bool
	organisations map[string]bool
	inRole        map[string]bool // what personal roles refer to
}

func withoutPeople(records []Record, drop func(Record)) []Record {
	p := people{map[string]bool{}, map[string]bool{}, map[string]bool{}}
	for _, r := range records {
		p.note(r.Data)
	}
	var kept []Record
	for _, r := range records {
		if p.isPerson(r.Data) {
			drop(r)
			continue
		}
		if r.Data = p.scrub(r.Data, false); len(r.Data) == 0 {
			drop(r)
			continue
		}
		kept = append(kept, r)
	}
	return kept
}

func (p people) note(item map[string]any) {
	if id := idOf(item); id != "" && describesPerson(item) {
		p.persons[id] = true
	} else if id != "" && isOrganisation(item) {
		p.organisations[id] = true
	}
	for property, values := range item {
		if !personalRoles(property) {
			continue
		}
		for _, value := range Values(values) {
			if id := referredID(value); id != "" {
				p.inRole[id] = true
			}
		}
	}
	eachItem(item, func(_ string, nested map[string]any) { p.note(nested) })
}

// referredID returns an item's @id, or text that may be one.
func referredID(value any) string {
	if item, ok := value.(map[string]any); ok {
		return idOf(item)
	}
	return scalarText(value)
}

func describesPerson(item map[string]any) bool {
	if hasType(item, "Person", "hcard") {
		return true
	}
	if hasKnownKind(item) {
		return false
	}
	for property := range item {
		if personalDetails(property) {
			return true
		}
	}
	return false
}

// hasKnownKind reports whether an item's type says what sort of thing it is.
func hasKnownKind(item map[string]any) bool {
	return slices.ContainsFunc(typesOf(item), func(typ string) bool { return typ != "Thing" && KnownType(typ) })
}

func isOrganisation(item map[string]any) bool { return hasType(item, "Organization") }

func (p people) isPerson(item map[string]any) bool {
	id := idOf(item)
	return describesPerson(item) || p.isPersonID(id) && (!hasKnownKind(item) || isReference(item))
}

func (p people) isPersonID(id string) bool {
	return p.persons[id] || p.inRole[id] && !p.organisations[id] && (hasScheme(id) || strings.HasPrefix(id, "_:"))
}

// scrub copies an item without the people in it. In a review or comment even an
// organisation goes from a personal role: sites give their users any type.
func (p people) scrub(item map[string]any, isOpinion bool) map[string]any {
	isOpinion = isOpinion || hasType(item, "Review", "Comment", "Rating", "UserComments", "DiscussionForumPosting")
	return rewritten(item, func(property string, value any) any {
		nested, isItem := value.(map[string]any)
		if personalDetails(property) {
			return nil
		}
		if personalRoles(property) && (isOpinion || !isOrganisation(nested) && !p.organisations[referredID(value)]) {
			return nil
		}
		if !isItem {
			if !isLink(property) && p.persons[scalarText(value)] {
				return nil
			}
			return value
		}
		if p.isPerson(nested) {
			return nil
		}
		if nested = p.scrub(nested, opinionProperties(property)); len(nested) == 0 {
			return nil
		}
		return nested
	})
}
