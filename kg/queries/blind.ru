# Removes what a blind run may not know: every source of the paper but its text, every other paper
# and source from the paper's month or later, code of unknown date, runs that were not blind
# themselves, and imports, whose dates nobody checked. The techniques and units of those sources go
# too, and all rules. Of the paper's text, what the graph has prepared goes, since a new paper would
# have only the reader.
DELETE { ?hidden ?property ?value }
WHERE {
  {
    VALUES ?target { UNDEF }
    VALUES ?month { UNDEF }
    { ?hidden a rn:Paper . BIND (?hidden AS ?paper) } UNION { ?hidden rn:ofPaper ?paper }
    OPTIONAL { ?paper dct:issued ?published }
    OPTIONAL { ?hidden dct:issued ?issued }
    OPTIONAL { ?hidden rn:blind ?blind }
    BIND (?hidden = ?paper || EXISTS { ?hidden a rn:Text } AS ?text)
    FILTER (EXISTS { ?hidden rn:importedFrom ?file } ||
            IF(?paper = ?target,
               !?text,
               STR(COALESCE(?published, "9999")) >= ?month
               || !(?text || COALESCE(?blind, false) || STR(COALESCE(?issued, "9999")) < ?month)))
  }
  ?hidden ?property ?value .
} ;
DELETE { ?text ?prepared ?fact }
WHERE {
  VALUES ?target { UNDEF }
  VALUES ?prepared { rn:decides rn:counts rn:claims }
  ?text a rn:Text ; rn:ofPaper ?target ; ?prepared ?fact .
} ;
DELETE { ?derived ?property ?value }
WHERE {
  { ?derived a rn:Unit } UNION { ?derived a rn:Technique }
  ?derived prov:wasDerivedFrom ?source .
  FILTER NOT EXISTS { ?source rn:ofPaper ?paper }
  ?derived ?property ?value .
} ;
DELETE { ?induced ?property ?value }
WHERE { VALUES ?class { rn:Induction rn:Cluster rn:Rule } ?induced a ?class ; ?property ?value }
