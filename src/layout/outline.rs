//! What there is to draw, with no names: how wide each node is, and which are linked.

/// A line between two nodes, by their places in the outline.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Link {
    pub from: usize,
    pub to: usize,
    pub is_bidirected: bool,
}

impl Link {
    pub(crate) fn ends(self) -> [usize; 2] {
        [self.from, self.to]
    }
}

#[derive(Clone, Debug, Default)]
pub(super) struct Outline {
    /// In columns.
    pub widths: Vec<usize>,
    pub links: Vec<Link>,
    /// For an indicator, its variable.
    pub kin: Vec<Option<usize>>,
}

impl Outline {
    /// The nodes, causes before their effects, and variables before their indicators.
    pub(super) fn by_depth(&self) -> Vec<usize> {
        let arrows = self.links.iter().filter(|link| !link.is_bidirected).map(|link| link.ends());
        let kin = self.kin.iter().enumerate().filter_map(|(node, kin)| Some([(*kin)?, node]));
        let steps: Vec<[usize; 2]> = arrows.chain(kin).collect();
        let mut depths = vec![0; self.widths.len()];
        for _ in 0..depths.len() {
            let before = depths.clone();
            steps.iter().for_each(|&[from, to]| depths[to] = depths[to].max(depths[from] + 1));
            if depths == before {
                break;
            }
        }
        let mut nodes: Vec<usize> = (0..depths.len()).collect();
        nodes.sort_by_key(|&node| depths[node]);
        nodes
    }
}
