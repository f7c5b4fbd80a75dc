// Package toolset reads the tools that servers list, compares their definitions, and keeps trusted ones in a file.
//
// A model acts on a tool's description and schema, so a server that changes them changes what the agent does.
// That is called drift. To find it without false alarms, a listed tool is first reduced to a [Definition]:
// only the fields that matter, in one standard spelling. These two have the same definition:
//
//	{"name":"add","inputSchema":{"type":"object","required":["x","y"]}}
//	{"name":"add","inputSchema":{"type":"object","required":["y","x"]},"annotations":{"readOnlyHint":false}}
//
// [Compare] then says in which fields two definitions differ. A [Pager] joins the pages of a list, since only
// a whole list shows that a tool is gone. A [Catalog] collects the lists in a stream of spans, and a [Baseline]
// holds the definitions that the user trusts.
package toolset
