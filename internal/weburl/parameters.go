package weburl

import (
	"slices"
	"strings"
)

// DefaultDropParameters name the parameters that track a visitor or carry a
// session, and do not choose the content. A final * stands for anything.
var DefaultDropParameters = strings.Fields(`
	utm_* mtm_* pk_campaign pk_kwd pk_source pk_medium pk_content pk_vid hsa_* _hsenc _hsmi __hs* _ga _gl
	gclid gclsrc gad_source gad_campaignid gbraid wbraid dclid srsltid fbclid igshid msclkid ttclid twclid yclid li_fat_id
	mc_cid mc_eid mkt_tok wt_mc wt.mc_id s_kwcid ef_id _pos _sid _ss _psq _fid pr_prod_strat pr_rec_id pr_rec_pid pr_ref_pid pr_seq
	jsessionid phpsessid aspsessionid* sessionid sessid cfid cftoken oscsid zenid force_sid xtcsid modsid`)

// maybeSession are names that sites also give to content, such as a shop's or a
// talk's number. They are dropped only with a value as long as a session's.
var maybeSession = []string{"sid", "session", "session_id"}

const sessionLength = 26

// WithoutTracking returns u without the default tracking and session parameters,
// and without those named in more, in its query and as ;name=value in its path.
// Letter case is ignored, and the rest keeps its order and spelling.
func (u URL) WithoutTracking(more ...string) URL {
	if !strings.Contains(u.PathQuery(), "=") {
		return u
	}
	drops := func(parameter string) bool {
		name, value, hasValue := strings.Cut(parameter, "=")
		name = strings.ToLower(name)
		return hasValue && (named(DefaultDropParameters, name) || named(more, name) || len(value) >= sessionLength && slices.Contains(maybeSession, name))
	}
	path, query, hasQuery := strings.Cut(u.PathQuery(), "?")
	if strings.Contains(path, ";") {
		segments := strings.Split(path, "/")
		for i, segment := range segments {
			parts := strings.Split(segment, ";")
			segments[i] = strings.Join(parts[:1+len(slices.DeleteFunc(parts[1:], drops))], ";")
		}
		path = strings.Join(segments, "/")
	}
	if kept := slices.DeleteFunc(strings.Split(query, "&"), drops); hasQuery && len(kept) > 0 {
		path += "?" + strings.Join(kept, "&")
	}
	if path == u.PathQuery() {
		return u
	}
	// Parsed anew, since "/..;sid=1" has become a dot segment.
	if shorter, err := Parse(u.Origin() + path); err == nil {
		return shorter
	}
	return u
}

func named(patterns []string, name string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		prefix, open := strings.CutSuffix(pattern, "*")
		return (len(name) == len(prefix) || open && len(name) > len(prefix)) && strings.EqualFold(name[:len(prefix)], prefix)
	})
}
