"""One graph for JSON-LD, microdata and RDFa, so that each shape is handled once."""

from workbench.extraction.graph.building import build_graph
from workbench.extraction.graph.nodes import MASKED, Graph, Literal, Node

__all__ = ["MASKED", "Graph", "Literal", "Node", "build_graph"]
